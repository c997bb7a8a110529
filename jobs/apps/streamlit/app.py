"""Expense claims for the year 2025. The one argument is the file that keeps them, a JSON object a line."""

import json
import sys
from datetime import date
from pathlib import Path

import streamlit as st

LEDGER = Path(sys.argv[1])
STAFF = ["Amara Obi", "Daniel Berger", "Daniel Berg", "Hélène Roux", "Kira O'Dowd", "Luis Peña", "Yuki Mori"]
PROJECTS = ["Atlas", "Atlas II", "Beacon", "Harbour", "Öresund", "R&D"]
LIMIT = 2000


def problem_with(claim):
    if not (claim["receipt"] and claim["employee"] and claim["category"] and claim["amount"]):
        return "Receipt number, employee, category and amount are required."
    if float(claim["amount"]) > LIMIT:
        return f"A claim above {LIMIT} EUR needs a purchase order."
    if any(json.loads(line)["receipt"] == claim["receipt"] for line in LEDGER.read_text().splitlines()):
        return "This receipt has already been claimed."
    return None


st.set_page_config(page_title="Expense claims", layout="wide")
st.subheader("Expense claims 2025")

with st.form("claim"):
    left, right = st.columns(2)
    receipt = left.text_input("Receipt number")
    employee = right.selectbox("Employee", STAFF, index=None)
    left, right = st.columns(2)
    amount = left.number_input("Amount (EUR)", min_value=0.01, value=None, format="%.2f")
    projects = right.multiselect("Projects", PROJECTS)
    left, right = st.columns(2)
    spent_on = left.date_input("Date of expense", date(2025, 10, 1), date(2025, 1, 1), date(2025, 12, 31))
    category = right.radio("Category", ["Travel", "Meals", "Lodging", "Supplies"], index=None, horizontal=True)
    billable = st.toggle("Bill to the client")
    purpose = st.text_area("Purpose (optional)")
    submitted = st.form_submit_button("Submit claim", type="primary")

if submitted:
    claim = {
        "receipt": receipt.strip(),
        "employee": employee,
        "amount": f"{amount:.2f}" if amount else "",
        "projects": projects,
        "spent_on": spent_on.isoformat(),
        "category": category,
        "billable": billable,
        "purpose": purpose,
    }
    if problem := problem_with(claim):
        st.error(problem)
    else:
        with LEDGER.open("a") as ledger:
            print(json.dumps(claim), file=ledger)
        st.success(f"The claim for receipt {claim['receipt']} was submitted.")
