"""Fill a new Gitea through its API, on the Unix socket given as the argument."""

import base64
import http.client
import json
import socket
import sys
import time

HEADERS = {
    "Authorization": "Basic " + base64.b64encode(b"frontdesk:Lantern-58-quay").decode(),
    "Content-Type": "application/json",
}
REPO = "/repos/frontdesk/facilities"
PEOPLE = {"ana": "Ana Sousa", "anatole": "Anatole Frère", "kofi": "Kofi Mensah", "maeve": "Maeve O'Dowd"}
LABELS = {
    "Access": "1d76db",
    "Access cards": "5319e7",
    "Cleaning": "0e8a16",
    "Électricité": "fbca04",
    "Health & safety": "d93f0b",
    "Heating": "e99695",
    "Plumbing": "006b75",
}


def connect():
    for _ in range(300):
        line = socket.socket(socket.AF_UNIX)
        if line.connect_ex(sys.argv[1]) == 0:
            return line
        line.close()
        time.sleep(0.1)
    sys.exit("Gitea did not start")


def send(method, path, **body):
    connection = http.client.HTTPConnection("localhost")
    connection.sock = connect()
    connection.request(method, "/api/v1" + path, json.dumps(body), HEADERS)
    reply = connection.getresponse()
    if reply.status >= 300:
        sys.exit(f"{path}: {reply.status} {reply.read()}")


send("POST", "/user/repos", name="facilities", auto_init=True, description="Repairs and upkeep of the building")
for login, name in PEOPLE.items():
    send("POST", "/admin/users", username=login, full_name=name, email=f"{login}@example.org", password="Unused-77-x")
    send("PUT", f"{REPO}/collaborators/{login}", permission="write")
for name, colour in LABELS.items():
    send("POST", f"{REPO}/labels", name=name, color=colour)
for title in ["Week 1", "Week 10", "Week 12", "Week 2", "Summer closure"]:
    send("POST", f"{REPO}/milestones", title=title)
for title in ["Lift inspection is due", "Bike rack is loose"]:
    send("POST", f"{REPO}/issues", title=title)
