"""A small conversation to search. It is model-written and model-labelled, and nobody had it.

Its questions were written to show where each kind of search fails, so it is no benchmark.
"""

_SESSIONS = """
Astrid: I finally painted the kitchen yellow.
Bo: That is a brave colour. What did the neighbours say?
Astrid: That it looks like an egg yolk.
Bo: What are you doing for the summer holiday?
Astrid: Two weeks on Gotland, by bike.
Bo: I have never been there. Is it as flat as they say?
Astrid: Flat, but the wind is always against you.

Bo: The landlord has raised the rent again.
Astrid: What a shame. Where is it that you would move to?
Bo: Kiruna, if there is work.
Astrid: It is cold up there. What does your doctor think?
Bo: She only tells me to stay away from peanuts.
Astrid: I baked cinnamon buns, and they are quite safe.
Bo: Then I will take two.

Astrid: We adopted a puppy on Sunday!
Bo: Wonderful! What name did you choose?
Astrid: Sixten, after my grandfather.
Bo: When is it that I can come and see him?
Astrid: When he has stopped chewing on the guests.
Bo: I am learning the accordion, so I can scare him off.
Astrid: Please leave it at home.

Bo: My sister graduated last week.
Astrid: Congratulations! In which subject?
Bo: Geology, of all things.
Astrid: What did you do to celebrate?
Bo: We had crayfish in the garden.
Astrid: I was at the library, as I am every day.
Bo: My old Volvo broke down on the way back.
"""

# (session, text)
TURNS = [
    (session, text)
    for session, lines in enumerate(_SESSIONS.strip().split("\n\n"), 1)
    for text in lines.split("\n")
]

# By kind: each question, and a word that only the turn with its answer has.
QUESTIONS = {
    "the same words": {
        "What is it that the landlord did?": "landlord",
        "Who baked the cinnamon buns?": "cinnamon",
        "When was Astrid at the library?": "library",
        "Is it Bo that has the accordion?": "accordion",
    },
    "another form of a word": {
        "What has Astrid been painting?": "yellow",
        "When was the adoption?": "puppy",
        "Whose graduation was it?": "sister",
        "Who should not eat a peanut?": "peanuts",
    },
    "the answer is a reply": {
        "Where is the summer holiday?": "Gotland",
        "Where would Bo move?": "Kiruna",
        "What name did they choose?": "Sixten",
        "How did they celebrate?": "crayfish",
    },
    "only the meaning is shared": {
        "Who owns the dog?": "puppy",
        "Which instrument does he play?": "accordion",
        "Does anyone have an allergy?": "peanuts",
        "What happened to the car?": "Volvo",
    },
}
