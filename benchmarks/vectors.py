"""Write the vectors that lesson 7 ships. It needs what `search.py --embeddings` needs."""

import json

from search import embedding

from minne_grader import kit
from minne_lab.pictures.conversation import QUESTIONS, TURNS

if __name__ == "__main__":
    texts = [text for _, text in TURNS] + [asked for own in QUESTIONS.values() for asked in own]
    # Whole numbers take less room, and a cosine does not mind the scale.
    vectors = {text: [round(500 * float(x)) for x in embedding(text)] for text in texts}
    lines = (
        f"{json.dumps(text)}:{json.dumps(v, separators=(',', ':'))}" for text, v in vectors.items()
    )
    (kit.LAB / "pictures" / "vectors.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")
