"""A dispatch office's back end on SQLAdmin. Arguments: PORT DATA."""

import sys
from datetime import date
from pathlib import Path
from typing import ClassVar

import uvicorn
from sqladmin import Admin, ModelView
from sqlalchemy import Column, Enum, ForeignKey, String, Table, Text, create_engine
from sqlalchemy.orm import DeclarativeBase, Mapped, Session, mapped_column, relationship
from starlette.applications import Starlette
from wtforms.validators import NumberRange

CUSTOMERS = ["Alder Foods Export", "Alder Foods", "Brûlé & Fils", "Kestrel Tools", "O'Hara Marine", "Zürich Paper"]
HANDLING = ["Chilled", "Fragile", "Keep dry", "Oversize", "Tail lift"]


class Base(DeclarativeBase):
    id: Mapped[int] = mapped_column(primary_key=True)


class Named:
    name: Mapped[str] = mapped_column(String(80))

    def __str__(self):
        return self.name


class Customer(Named, Base):
    __tablename__ = "customer"


class Handling(Named, Base):
    __tablename__ = "handling"


shipment_handling = Table(
    "shipment_handling",
    Base.metadata,
    Column("shipment_id", ForeignKey("shipment.id"), primary_key=True),
    Column("handling_id", ForeignKey("handling.id"), primary_key=True),
)


class Shipment(Base):
    __tablename__ = "shipment"
    reference: Mapped[str] = mapped_column(String(30), unique=True)
    customer_id: Mapped[int] = mapped_column(ForeignKey("customer.id"))
    customer: Mapped[Customer] = relationship()
    handling: Mapped[list[Handling]] = relationship(secondary=shipment_handling)
    service: Mapped[str] = mapped_column(Enum("Economy", "Express", "Express Plus", "Overnight"))
    pickup: Mapped[date]
    pallets: Mapped[int]
    instructions: Mapped[str | None] = mapped_column(Text)


class ShipmentAdmin(ModelView, model=Shipment):
    column_list = ("reference", "customer", "service", "pickup", "pallets")
    form_columns = ("reference", "customer", "handling", "service", "pickup", "pallets", "instructions")
    form_ajax_refs: ClassVar = {name: {"fields": ("name",), "order_by": "id"} for name in ("customer", "handling")}
    form_args: ClassVar = {"pallets": {"validators": [NumberRange(1, 33)]}}


class CustomerAdmin(ModelView, model=Customer):
    column_list = ("name",)


database = Path(sys.argv[2], "dispatch.db")
database.parent.mkdir(parents=True, exist_ok=True)
database.unlink(missing_ok=True)
engine = create_engine(f"sqlite:///{database}")
Base.metadata.create_all(engine)
with Session(engine) as db:
    db.add_all([Customer(name=name) for name in CUSTOMERS] + [Handling(name=name) for name in HANDLING])
    for n in (1, 2, 3):
        db.add(Shipment(reference=f"SH-100{n}", customer_id=n, service="Economy", pickup=date(2026, 2, n), pallets=n))
    db.commit()

app = Starlette()
admin = Admin(app, engine, title="Dispatch")
admin.add_view(ShipmentAdmin)
admin.add_view(CustomerAdmin)
uvicorn.run(app, host="127.0.0.1", port=int(sys.argv[1]))
