"""Invoices for the Django admin, and a recording that enters one."""

from handrail_drivers.actions import Type
from support.django_admin import SUPPLIERS, USER
from support.recorder import At, enter, record

FIRST = {
    "number": "INV-001",
    "supplier": "Northwind",
    "amount": "42.50",
    "due": "2026-03-15",
    "notes": "One",
    "paid": "yes",
}
TURNS = [
    enter("#id_username", USER + "\t{{ADMIN_PASSWORD}}\n"),
    [At('a[href$="invoice/add/"]')],
    [*enter("#id_number", "INV-001"), At("#id_supplier")],
    [Type(text="North\n"), *enter("#id_amount", "42.50"), *enter("#id_due", "2026-03-15"), *enter("#id_notes", "One")],
    [At("#id_paid"), At("[name=_save]")],
    "Saved.",
]


def invoice(n):
    return {
        "number": f"{n:05}",
        "supplier": SUPPLIERS[n % 4],
        "amount": n * 7 + 0.25,
        "due": f"2026-{n % 12 + 1:02}-{n % 28 + 1:02}",
        "notes": f'Zoë; "{n}" <b> {{{{ADMIN_PASSWORD}}}}' * (n % 3),
        "paid": n % 2,
    }


async def record_invoice(admin, folder):
    """The password is read from ADMIN_PASSWORD."""
    return await record(admin.url, TURNS, FIRST, folder, secret="ADMIN_PASSWORD")
