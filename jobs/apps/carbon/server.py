"""Seed data and business rules of the equipment register."""

from jsonserver import Invalid, serve

MODELS = ["Corvid 14 laptop", "Corvid 16 laptop", "Finch phone", "Heron 27 screen"]
LEASE_ENDED = {"EQ-26"}
SEED = [
    {
        "id": str(900 + number),
        "tag": f"EQ-{number}",
        "model": MODELS[number % 4],
        "employee": "Dana Whitfield" if number % 5 == 0 else "",
        "site": "Head office",
        "condition": "Good",
        "insured": number % 3 == 0,
        "note": "Kept in the store room" if number % 2 else "",
    }
    for number in [170, *range(45, 0, -1)]
]


def assign(assets, form):
    asset = next(one for one in assets if one["id"] == form["id"])
    if asset["tag"] in LEASE_ENDED:
        raise Invalid("The lease of this device has ended.")
    if not form["employee"]:
        raise Invalid("Choose an employee.")
    asset.update({name: form[name] for name in ("employee", "site", "condition", "insured", "note")})


serve(SEED, assign)
