"""Usage: app.py PORT DATA. A register of supplier contracts, with Flask-Admin's stock views."""

import shutil
import sys
from datetime import date
from typing import ClassVar

from flask import Flask
from flask_admin import Admin
from flask_admin.contrib.sqla import ModelView
from flask_sqlalchemy import SQLAlchemy
from wtforms.validators import NumberRange

port, data = int(sys.argv[1]), sys.argv[2]
app = Flask(__name__)
app.config.update(SECRET_KEY="made-up", SQLALCHEMY_DATABASE_URI=f"sqlite:///{data}/contracts.db")
db = SQLAlchemy(app)

coverage = db.Table(
    "coverage",
    db.Column("contract_id", db.ForeignKey("contract.id")),
    db.Column("site_id", db.ForeignKey("site.id")),
)


class Named:
    id = db.Column(db.Integer, primary_key=True)
    name = db.Column(db.String(80), nullable=False, unique=True)

    def __str__(self):
        return self.name


class Manager(Named, db.Model):
    pass


class Site(Named, db.Model):
    pass


class Contract(db.Model):
    id = db.Column(db.Integer, primary_key=True)
    number = db.Column(db.String(20), nullable=False, unique=True)
    supplier = db.Column(db.String(80), nullable=False)
    manager_id = db.Column(db.ForeignKey("manager.id"))
    manager = db.relationship(Manager)
    sites = db.relationship(Site, secondary=coverage)
    ends_on = db.Column(db.Date, nullable=False)
    monthly_fee = db.Column(db.Integer, nullable=False)
    auto_renew = db.Column(db.Boolean)
    remarks = db.Column(db.Text)


class ContractView(ModelView):
    column_list = ("number", "supplier", "manager", "ends_on", "monthly_fee", "auto_renew")
    column_searchable_list = ("number", "supplier")
    column_default_sort = ("id", True)
    form_columns = ("number", "supplier", "manager", "sites", "ends_on", "monthly_fee", "auto_renew", "remarks")
    form_ajax_refs: ClassVar = {"manager": {"fields": ["name"]}}
    form_args: ClassVar = {"monthly_fee": {"validators": [NumberRange(min=1)]}}


def seed():
    db.create_all()
    managers = ("Eva Lindqvist", "Eva Lind", "Noël Fabre", "Sean D'Arcy", "Tariq Haddad", "Wen Zhao")
    db.session.add_all(Manager(name=name) for name in managers)
    db.session.add_all(Site(name=name) for name in ("Bergen", "Graz", "Leeds North", "Leeds", "Malmö", "Porto"))
    suppliers = ("Brightwell Cleaning", "Kestrel Lifts", "Norrby Catering", "Oakline Security", "Vantor Telecom")
    for n in range(1, 46):
        terms = {"ends_on": date(2025, 6, 30), "monthly_fee": 200 + 15 * n, "auto_renew": n % 3 == 0}
        db.session.add(Contract(number=f"CT-{n}", supplier=suppliers[n % 5], **terms))
    db.session.commit()
    shutil.copy(f"{data}/contracts.db", f"{data}/contracts-seed.db")  # The judge compares with this.


admin = Admin(app, name="Purchasing", template_mode="bootstrap4")
admin.add_view(ContractView(Contract, db.session, name="Contracts"))
admin.add_view(ModelView(Manager, db.session, name="Managers"))
admin.add_view(ModelView(Site, db.session, name="Sites"))
with app.app_context():
    seed()
app.run("127.0.0.1", port)
