"""The abstracts in ONTOLIFT_DATA that have no concept annotations, each once.

    python benchmarks/public_abstracts.py > engine/ontolift/text/lists/frequent.txt

Run as a script, it counts their words.
"""

import os
import re
import textwrap
from collections import Counter, defaultdict
from pathlib import Path

from ontolift_loaders.documents import read_documents

DATA = Path(os.environ["ONTOLIFT_DATA"])
SOURCES = ("screening/*.csv", "reviews/*.csv", "topics/*_training.csv", "topics/hallmarks*")
LEAST_ABSTRACTS = 4


def public_abstracts(sources=SOURCES):
    files = sorted(path for pattern in sources for path in DATA.glob(pattern))
    texts = (f"{one.title}\n\n{one.abstract or one.body}".strip() for one in read_documents(files))
    return sorted({text for text in texts if len(text) > 500})


def main():
    texts = public_abstracts()
    counts = Counter(
        word for text in texts for word in set(re.findall(r"\b[a-z]{3,}\b", text.lower()))
    )
    bands = defaultdict(list)
    for word, count in sorted(counts.items()):
        if count >= LEAST_ABSTRACTS:
            bands[(len(texts) // count).bit_length() - 1].append(word)
    print(
        f"# The words of {len(texts):,} abstracts, as benchmarks/public_abstracts.py counts them."
    )
    print("# Those under [N] stand in about one abstract in 2 to the power of N.")
    for band in sorted(bands):
        print(f"\n[{band}]\n{textwrap.fill(' '.join(bands[band]), 100)}")


if __name__ == "__main__":
    main()
