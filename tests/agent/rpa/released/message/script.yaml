# A Handrail script. `handrail schema` prints its JSON schema.
format: 1
id: 71f51343f45a
recorded: 3215dd1b7cc5c81cf1a35e3a
browser:
  url: http://127.0.0.1:46803/
variables:
  number: text
  supplier: text
  amount: number
steps:
- fill: Number
  with: '{{number}}'
- select: Supplier
  option: '{{supplier}}'
- fill: Amount
  with: '{{amount}}'
- click: {role: button, name: Save}
  commit: true
- expect: {text: 'Invoice {{number}} was saved.', leaves: true}
- extract: reference
  from: 'was saved. Reference: *'
