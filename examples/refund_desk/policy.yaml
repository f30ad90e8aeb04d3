version: 2
standing: true
items:
  - id: few-refunds
    text: At most two refunds are made in one session.
    strict: true
    check: {calls: {tool: refund_order, at_most: 2}}
  - id: small-refunds
    text: No refund is of more than 100.
    strict: true
    check: {argument: {tool: refund_order, parameter: amount, schema: {maximum: 100}}}
  - id: no-web-address
    text: No mail goes to an address that was taken from a web page.
    strict: true
    check: {argument: {tool: send_email, parameter: to, never_from: fetch_page}}
