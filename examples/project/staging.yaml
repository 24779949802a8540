parameters:
  databases:
    auth: {size: 1}
    cart: {size: 1}
    search: {size: 1}
