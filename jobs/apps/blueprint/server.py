"""Seed data and business rules of the visitor desk."""

from datetime import date

from jsonserver import Invalid, serve

SEED = [
    {"visitor": visitor, "host": host, "day": day, "party": "2", "areas": ["Offices"], "parking": False, "purpose": ""}
    for visitor, host, day in [("Greta Holm", "Aiko Mori", "2026-03-03"), ("Paul Idowu", "Eva Lind", "2026-03-05")]
]


def register(visits, form):
    if not (form["visitor"].strip() and form["host"] and form["day"]):
        raise Invalid("Visitor, host and day are required.")
    day = date.fromisoformat(form["day"][:10])
    if day.weekday() > 4:
        raise Invalid("Reception is closed at weekends.")
    if not (form["party"].isdecimal() and 1 <= int(form["party"]) <= 12):
        raise Invalid("A party has 1 to 12 people.")
    visits.append(form | {"day": day.isoformat()})


serve(SEED, register)
