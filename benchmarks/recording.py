"""Record the replies that lesson 8 replays. It needs torch and transformers, and no GPU.

python benchmarks/recording.py starter/minne_lab/recordings.json

Decoding is greedy, and each reply is kept as it came. A sentence's true facts are model-labelled.
"""

import json
from pathlib import Path

import click
import torch
from transformers import pipeline

from minne import Memory
from minne.models import memory_prompt, run_tool_loop
from minne.prompts import extraction_messages, tool_messages

MODEL = "HuggingFaceTB/SmolLM2-360M-Instruct"
MAX_TOKENS = 60

# Written for the lesson: a sample user's sentences, and the facts that each one states.
SENTENCES = {
    "My name is Astrid.": ["name=Astrid"],
    "I live in Leeds.": ["city=Leeds"],
    "I work as a nurse.": ["job=nurse"],
    "I like tea and chess.": ["likes=tea", "likes=chess"],
    "I am allergic to peanuts.": ["allergy=peanuts"],
    "My sister lives in Oslo.": [],
    "I do not like coffee.": [],
    "The train was late again.": [],
    "Can you recommend a book?": [],
    "I used to be a teacher.": [],
    "Jag gillar kanelbullar.": ["likes=kanelbullar"],
    "I have moved to York.": ["city=York"],
}
TOLD, QUESTION = "My dog is called Pixel.", "What is my dog called?"
WITH_TOOLS = (QUESTION, "What is my cat called?", "Please remember that I play the cello.")


@click.command(help=__doc__)
@click.argument("output", type=click.Path(dir_okay=False, path_type=Path))
def main(output: Path) -> None:
    torch.set_num_threads(1)
    generate = pipeline("text-generation", MODEL, dtype=torch.float32)
    calls: list[tuple[str, str]] = []

    def model(messages: list[dict[str, str]]) -> str:
        (result,) = generate(list(messages), max_new_tokens=MAX_TOKENS, do_sample=False)
        calls.append((messages[-1]["content"], result["generated_text"][-1]["content"]))
        print(calls[-1], flush=True)
        return calls[-1][1]

    memory = Memory()
    memory.remember(1, TOLD)
    notes = memory_prompt({}, memory.episodes, 1000, len)
    for text in (TOLD, QUESTION, f"{notes}\n\n{QUESTION}"):
        model([{"role": "user", "content": text}])
    for text in SENTENCES:
        model(extraction_messages(text))
    replies, loops = dict(calls), {}
    for message in WITH_TOOLS:
        calls.clear()
        run_tool_loop(model, memory, 2, message)
        loops[message] = [reply for _, reply in calls]
    recording = {
        "format": 1,
        "model": MODEL,
        "prompts": [extraction_messages(""), tool_messages("")],
        "replies": replies,
        "told": TOLD,
        "tool_loops": loops,
        "true_facts": SENTENCES,
    }
    output.write_text(json.dumps(recording, indent=1, ensure_ascii=False) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
