'use strict';

const { applyDiscount } = require('./prices');

/** What one customer is about to buy. */
class Cart {
  constructor() {
    this.lines = new Map();
  }

  /**
   * Adds a product, or more of one that is in the cart already.
   * @param {string} product
   * @param {number} price of one, in cents
   * @param {number} [quantity]
   * @returns {Cart} this cart
   */
  add(product, price, quantity = 1) {
    if (!Number.isInteger(quantity) || quantity < 1) throw new RangeError('The quantity must be 1 or more');
    const line = this.lines.get(product);
    this.lines.set(product, { price, quantity: line ? line.quantity + quantity : quantity });
    return this;
  }

  /**
   * @param {string} product
   * @returns {boolean} whether it was in the cart
   */
  remove(product) {
    return this.lines.delete(product);
  }

  /**
   * @param {string} [coupon] WELCOME takes 10% off
   * @returns {number} cents
   */
  total(coupon) {
    let cents = 0;
    for (const { price, quantity } of this.lines.values()) cents += price * quantity;
    return coupon === 'WELCOME' ? applyDiscount(cents, 10) : cents;
  }
}

module.exports = { Cart };
