"""Seed and serve I Hate Money, in French. Arguments: PORT DATA."""

import datetime
import sys

import waitress
from flask import session
from ihatemoney.currency_convertor import CurrencyConverter

# The application has no setting that stops it from fetching exchange rates.
CurrencyConverter.get_rates = lambda self: {self.no_currency: 1.0}

from ihatemoney.models import Bill, Person, Project, db  # noqa: E402
from ihatemoney.run import create_app  # noqa: E402
from werkzeug.security import generate_password_hash  # noqa: E402

port, data = sys.argv[1:]


class Settings:
    SQLALCHEMY_DATABASE_URI = f"sqlite:///{data}/money.db"
    SECRET_KEY = "only-for-this-test"
    SESSION_COOKIE_SECURE = False
    ACTIVATE_DEMO_PROJECT = False
    MAIL_SUPPRESS_SEND = True
    RATELIMIT_ENABLED = False  # a batch may log in for each row


app = create_app(Settings, instance_path=data)


@app.before_request
def speak_french():
    session.setdefault("lang", "fr")


with app.app_context():
    project = Project(
        id="atelier",
        name="Atelier des Lilas",
        password=generate_password_hash("Tilleul-42-pont"),
        contact_email="atelier@example.org",
        default_currency="XXX",
    )
    names = ["Benoît", "Élodie", "Jean", "Jean-Luc", "Maëlle", "N'Golo"]
    people = [Person(name=name, project=project) for name in names]
    db.session.add_all([project, *people])
    db.session.commit()
    for day, what, amount in [(5, "Loyer de janvier", 900), (9, "Café en grains", 24.5)]:
        date = datetime.date(2026, 1, day)
        db.session.add(
            Bill(
                amount=amount,
                date=date,
                what=what,
                payer_id=people[0].id,
                owers=people,
                original_currency="XXX",
                project_default_currency="XXX",
            )
        )
    db.session.commit()

waitress.serve(app, listen=f"127.0.0.1:{port}")
