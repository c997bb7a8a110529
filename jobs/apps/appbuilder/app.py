"""app.py PORT DATABASE: an equipment register with made-up data. Flask-AppBuilder generates every page."""

import secrets
import sys
from datetime import date

from flask import Flask
from flask_appbuilder import AppBuilder, Model, ModelView
from flask_appbuilder.models.sqla.base import SQLA
from flask_appbuilder.models.sqla.interface import SQLAInterface
from sqlalchemy import Boolean, Column, Date, Float, ForeignKey, Integer, String, Table, Text
from sqlalchemy.orm import relationship
from wtforms.validators import NumberRange


class Named:
    """A row of a look-up table."""

    id = Column(Integer, primary_key=True)
    name = Column(String(80), unique=True, nullable=False)

    def __repr__(self):
        return self.name


class Employee(Named, Model):
    __tablename__ = "employee"


class Category(Named, Model):
    __tablename__ = "category"


class Accessory(Named, Model):
    __tablename__ = "accessory"


asset_accessory = Table(
    "asset_accessory",
    Model.metadata,
    Column("asset_id", ForeignKey("asset.id")),
    Column("accessory_id", ForeignKey("accessory.id")),
)


class Asset(Model):
    __tablename__ = "asset"
    id = Column(Integer, primary_key=True)
    tag = Column(String(20), unique=True, nullable=False)
    category_id = Column(ForeignKey("category.id"), nullable=False)
    category = relationship(Category)
    holder_id = Column(ForeignKey("employee.id"), nullable=False)
    holder = relationship(Employee)
    accessories = relationship(Accessory, secondary=asset_accessory)
    purchased = Column(Date, nullable=False)
    price = Column(Float, nullable=False)
    insured = Column(Boolean, default=False)
    notes = Column(Text)


class AssetView(ModelView):
    datamodel = SQLAInterface(Asset)
    list_columns = ("tag", "category", "holder", "purchased", "price")
    add_columns = edit_columns = ("tag", "category", "holder", "accessories", "purchased", "price", "insured", "notes")
    validators_columns = {"price": [NumberRange(min=0)]}  # noqa: RUF012


def seed(builder):
    builder.sm.add_user("clerk", "Ida", "Clerk", "ida@office.example", builder.sm.find_role("Admin"), "Maple-desk-663")
    people = ["Aoife O'Brien", "Dan Marsh", "Dan Marshall", "Inès Faure", "Jordan Marsh", "Kofi Mensah", "Yuki Mori"]
    employees = [Employee(name=name) for name in people]
    categories = [Category(name=name) for name in ["Audio & video", "Laptop", "Monitor", "Monitor arm", "Phone"]]
    accessories = [Accessory(name=name) for name in ["Carry case", "Charger", "Dock", "Dock cable", "Headset"]]
    assets = [
        Asset(tag=f"EQ-{100 + n}", category=categories[n], holder=employees[n], purchased=date(2024, 5, 2), price=300)
        for n in range(3)
    ]
    builder.session.add_all(employees + categories + accessories + assets)
    builder.session.commit()


app = Flask(__name__)
app.config.update(
    APP_NAME="Equipment register", SECRET_KEY=secrets.token_hex(), SQLALCHEMY_DATABASE_URI=f"sqlite:///{sys.argv[2]}"
)
with app.app_context():
    db = SQLA(app)
    builder = AppBuilder(app, db.session)
    Model.metadata.create_all(db.engine)
    builder.add_view(AssetView, "Assets", icon="fa-laptop", category="Inventory")
    seed(builder)
app.run("127.0.0.1", int(sys.argv[1]))
