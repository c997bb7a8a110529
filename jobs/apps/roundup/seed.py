"""Usage: seed.py TRACKER. Adds the staff and the keywords to a new tracker."""

import sys

from roundup import instance, password

db = instance.open(sys.argv[1]).open("admin")
secret = password.Password("Paper-tray-26", config=db.config)
db.user.create(username="reception", password=secret, roles="User", address="reception@example.com")
for name in ("ines", "jo", "joana", "marek", "priya", "tomas"):
    db.user.create(username=name, roles="User", address=f"{name}@example.com")
for name in ("access", "café", "heating", "network", "print", "printer", "supplies"):
    db.keyword.create(name=name)
db.commit()
db.close()
