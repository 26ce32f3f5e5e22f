// Fails if the database, or the transaction that it is run in, is not there.
RETURN true AS alive
