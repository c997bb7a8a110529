"""A register of training enrolments. Usage: server.py PORT DATA NODE_MODULES"""

import json
import sys
import threading
from datetime import date
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from mimetypes import guess_type
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

STORE = Path(sys.argv[2], "enrolments.json")
MODULES = Path(sys.argv[3])
FILES = {
    "/": Path(__file__).with_name("index.html"),
    "/vue.js": MODULES / "vue/dist/vue.global.prod.js",
    "/element.js": MODULES / "element-plus/dist/index.full.min.js",
    "/element.css": MODULES / "element-plus/dist/index.css",
    "/fr.js": MODULES / "element-plus/dist/locale/fr.min.js",
}
NAMES = [
    "Anne Martinez",
    "Anne Martin",
    "Benoît Lefèvre",
    "Camille Roux",
    "Éloïse Garnier",
    "Hugo Petitjean",
    "Hugo Petit",
    "Jeanne d'Hauteville",
    "Karim Benali",
    "Lucie Moreau",
    "Maël Le Goff",
    "Nadia Fontaine",
]
EMPLOYEES = dict(enumerate(NAMES, start=101))
COURSES = dict(
    enumerate(
        [
            "Anglais des affaires",
            "Conduite de réunion",
            "Excel avancé",
            "Excel",
            "Gestes & postures",
            "Gestion de projet",
            "Habilitation électrique",
            "Paie",
            "Prise de parole",
            "Sécurité incendie",
            "Secourisme",
        ],
        start=1,
    )
)
lock = threading.Lock()


def problem(form):
    """Why an enrolment is refused, or None."""
    if form.get("employee") not in EMPLOYEES or form.get("course") not in COURSES:
        return "Salarié ou formation inconnus."
    if not form.get("day") or not form.get("hours") or not form.get("mode"):
        return "La date, la durée et la modalité sont obligatoires."
    if date.fromisoformat(form["day"]).weekday() > 4:
        return "Une formation ne peut pas commencer un week-end."
    return None


class Handler(BaseHTTPRequestHandler):
    def reply(self, status, content, kind="application/json"):
        body = content if isinstance(content, bytes) else json.dumps(content).encode()
        self.send_response(status)
        self.send_header("Content-Type", f"{kind}; charset=utf-8")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def do_GET(self):
        url = urlsplit(self.path)
        if url.path in FILES:
            self.reply(200, FILES[url.path].read_bytes(), guess_type(FILES[url.path])[0])
        elif url.path == "/api/employees":
            wanted = parse_qs(url.query).get("q", [""])[0].casefold()
            self.reply(200, [{"id": key, "name": name} for key, name in EMPLOYEES.items() if wanted in name.casefold()])
        elif url.path == "/api/courses":
            self.reply(200, [{"id": key, "name": name} for key, name in COURSES.items()])
        elif url.path == "/api/enrolments":
            with lock:
                self.reply(200, STORE.read_bytes())
        else:
            self.reply(404, {"message": "Page introuvable."})

    def do_POST(self):
        if self.path != "/api/enrolments":
            return self.reply(404, {"message": "Page introuvable."})
        form = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if message := problem(form):
            return self.reply(422, {"message": message})
        with lock:
            records = json.loads(STORE.read_text())
            record = form | {"employee": EMPLOYEES[form["employee"]], "course": COURSES[form["course"]]}
            record["number"] = f"INS-{len(records) + 1:04}"
            STORE.write_text(json.dumps([record, *records]))
        return self.reply(201, record)


STORE.write_text("[]")
ThreadingHTTPServer(("127.0.0.1", int(sys.argv[1])), Handler).serve_forever()
