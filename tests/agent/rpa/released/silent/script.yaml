# A Handrail script. `handrail schema` prints its JSON schema.
format: 1
id: 448f99695c49
recorded: fac83c3a278c7344f9bdf438
browser:
  url: http://127.0.0.1:46689/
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
- expect: {accepted: true}
