// The register's table, and the dialog that hands an asset to someone.
import "@shoelace-style/shoelace/dist/themes/light.css";
import "@shoelace-style/shoelace/dist/shoelace.js";
import { serialize } from "@shoelace-style/shoelace/dist/utilities/form.js";

const $ = (selector) => document.querySelector(selector);
const field = (name) => $(`form [name=${name}]`);
let current, typing;

async function load() {
  const query = $("#search").value;
  const { assets, total } = await (await fetch(`/api/assets?${new URLSearchParams({ q: query })}`)).json();
  if (query !== $("#search").value) return;
  $("tbody").replaceChildren(...assets.map(row));
  $("#count").textContent = total ? `Showing ${assets.length} of ${total}` : "No equipment found";
}

function row(asset) {
  const tr = $("#row").content.firstElementChild.cloneNode(true);
  [asset.tag, asset.model, asset.holder || "In stock", asset.condition].forEach((text, n) => {
    tr.cells[n].textContent = text;
  });
  tr.addEventListener("sl-select", async ({ detail }) => {
    if (detail.item.value === "hand-over") edit(asset);
    else if ((await fetch(`/api/assets/${asset.tag}/holder`, { method: "DELETE" })).ok) done(`${asset.tag} is in stock.`);
  });
  return tr;
}

function edit(asset) {
  current = asset;
  for (const name of ["holder", "department", "accessories", "condition", "note"]) field(name).value = asset[name];
  field("offsite").checked = asset.offsite;
  $("#problem").open = false;
  $("sl-dialog").label = `Hand over ${asset.tag}`;
  $("sl-dialog").show();
}

function done(textContent) {
  const alert = Object.assign(document.createElement("sl-alert"), { variant: "success", duration: 4000, textContent });
  document.body.append(alert);
  alert.toast();
  load();
}

$("form").addEventListener("submit", async (event) => {
  event.preventDefault();
  const values = { ...serialize($("form")), accessories: field("accessories").value, offsite: field("offsite").checked };
  const reply = await fetch(`/api/assets/${current.tag}/holder`, {
    method: "PUT",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(values),
  });
  if (reply.ok) {
    $("sl-dialog").hide();
    done(`${current.tag} was handed over.`);
  } else {
    $("#problem").textContent = (await reply.json()).error;
    $("#problem").show();
  }
});
$("#cancel").addEventListener("click", () => $("sl-dialog").hide());
$("#search").addEventListener("sl-input", () => {
  clearTimeout(typing);
  typing = setTimeout(load, 250);
});
load();
