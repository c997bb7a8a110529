# A Handrail script. `handrail schema` prints its JSON schema.
format: 1
id: db790b1596b5
recorded: a419285b4702432d6744b197
browser:
  url: http://127.0.0.1:33185/find
variables:
  number: text
  supplier: text
  amount: number
  key: text
steps:
- click: {role: link, name: Edit, within: '{{key}}'}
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
