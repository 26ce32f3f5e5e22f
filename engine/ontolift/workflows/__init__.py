"""What the commands do, as functions. Here the graph and the classifiers meet."""
