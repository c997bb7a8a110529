"""Usage: server.py PORT DATA PUBLIC. Serves the page, and validates and stores the courses."""

import json
import sys
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

STORE = Path(sys.argv[2], "courses.json")
TRAINERS = ["Alma Reyes-Cole", "Alma Reyes", "Björn Ek", "Fiona O'Shea", "Grace Mensah", "Ravi Nair", "Zoë Martin"]
CHOICES = {
    "rooms": ["Auditorium", "Library", "Room 1", "Room 10", "Salle Genève"],
    "teams": ["Finance", "Legal", "R&D", "Sales", "Sales Support"],
    "levels": ["Basic", "Intermediate", "Advanced"],
}
courses = [
    {
        "title": "Fire safety",
        "trainer": "Ravi Nair",
        "room": "Auditorium",
        "day": "2025-03-12",
        "level": "Basic",
        "seed": True,
    },
    {
        "title": "Reading a budget",
        "trainer": "Björn Ek",
        "room": "Library",
        "day": "2025-04-08",
        "level": "Basic",
        "seed": True,
    },
]


def problem_with(course):
    if not course["title"].strip():
        return "Enter a title."
    if course["trainer"] not in TRAINERS:
        return "Choose a trainer from the list."
    if not (course.get("day") and course["room"] and course["level"] and course["teams"]):
        return "Choose a date, a room, a level and at least one team."
    if any((other["room"], other["day"]) == (course["room"], course["day"]) for other in courses):
        return f"{course['room']} is already booked on {course['day']}."
    return None


class Handler(SimpleHTTPRequestHandler):
    def reply(self, status, value):
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(value).encode())

    def do_GET(self):
        url = urlsplit(self.path)
        if url.path == "/api/courses":
            self.reply(200, courses[::-1])
        elif url.path == "/api/choices":
            self.reply(200, CHOICES)
        elif url.path == "/api/trainers":
            wanted = parse_qs(url.query).get("q", [""])[0].casefold()
            self.reply(200, [name for name in TRAINERS if wanted in name.casefold()])
        else:
            super().do_GET()

    def do_POST(self):
        course = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if problem := problem_with(course):
            self.reply(422, {"error": problem})
            return
        courses.append(course)
        STORE.write_text(json.dumps(courses))
        self.reply(201, course)


STORE.write_text(json.dumps(courses))
ThreadingHTTPServer(("127.0.0.1", int(sys.argv[1])), partial(Handler, directory=sys.argv[3])).serve_forever()
