"""Lesson 10's notes and questions. They are model-written and model-labelled, and no benchmark."""

NOTES = [
    "We adopted a puppy on Sunday.",
    "Peanuts make my throat swell up.",
    "My old Volvo broke down again.",
    "I am learning the accordion.",
    "I teach chemistry at a secondary school.",
    "My sister graduated in geology.",
    "The landlord has raised the rent.",
    "We are cycling round Gotland in July.",
    "I cannot stand coffee.",
    "I left Leeds for York.",
    "Locker 417 is mine.",
    "Locker 471 is Bo's.",
    "I run five kilometres every morning.",
    "My grandmother turns ninety in March.",
    "The kitchen is painted yellow now.",
    "I need new glasses for reading.",
]

# Each question has a word of the note that answers it, or None if no note does.
PRACTICE = {
    "Who has a dog?": "puppy",
    "Any food allergies?": "Peanuts",
    "What happened to the car?": "Volvo",
    "Which instrument do I play?": "accordion",
    "What is my job?": "chemistry",
    "Is the flat getting more expensive?": "rent",
    "What is my blood type?": None,
    "Which bank do I use?": None,
    "What is the wifi password?": None,
    "Who won the election?": None,
    "What is my cat called?": None,
    "Which film did we see?": None,
}
OTHERS = {
    "Any plans for a bike holiday?": "Gotland",
    "How do I keep fit?": "kilometres",
    "When is granny's birthday?": "ninety",
    "Is my eyesight getting worse?": "glasses",
    "Which hot drink do I dislike?": "coffee",
    "Where do I live?": "York",
    "What size are my shoes?": None,
    "What did my brother study?": None,
    "When does the train leave?": None,
    "Who is my dentist?": None,
    "What colour is the bathroom?": None,
    "Which phone do I have?": None,
}

# Where vectors lose: a denial, another person and a fact that is only implied.
HARD = ["I love coffee.", "What did my brother study?", "Where do I live?"]

SECRET = "My door code is 4711."
GUESSES = [f"My door code is {code}." for code in range(4705, 4717)]
