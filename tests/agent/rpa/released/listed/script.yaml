# A Handrail script. `handrail schema` prints its JSON schema.
format: 1
id: c653805c8978
recorded: a723970c72468da94f8d904c
browser:
  url: http://127.0.0.1:45899/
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
- expect: {text: '{{number}}', whole: true, url: '*/list', leaves: true}
