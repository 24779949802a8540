parameters:
  databases:
    auth: {size: 20}
    cart: {size: 100}
    search: {size: 50}
