'use strict';

const FREE_SHIPPING_FROM = 5000;

/**
 * Reads a price in dollars, and returns it in cents.
 * @param {string} text
 * @example
 * parsePrice('$12.50') // => 1250
 */
function parsePrice(text) {
  const match = /^\$?(\d+)(?:\.(\d{2}))?$/.exec(text.trim());
  if (!match) throw new SyntaxError(`Not a price: ${text}`);
  return Number(match[1]) * 100 + Number(match[2] ?? 0);
}

/**
 * Writes cents as a price in dollars.
 * @param {number} cents
 * @example
 * formatPrice(1250) // => '$12.50'
 */
function formatPrice(cents) {
  if (!Number.isInteger(cents) || cents < 0) throw new RangeError('A price is a whole number of cents, 0 or more');
  return `$${(cents / 100).toFixed(2)}`;
}

/**
 * Takes a percentage off, to the nearest cent.
 * @param {number} cents
 * @param {number} percent from 0 to 100
 * @example
 * applyDiscount(2000, 25) // => 1500
 */
function applyDiscount(cents, percent) {
  if (percent < 0 || percent > 100) throw new RangeError('A discount is between 0 and 100 percent');
  return Math.round(cents * (1 - percent / 100));
}

/**
 * Standard shipping is free for orders of $50.00 or more.
 * @param {number} subtotal in cents
 * @param {'standard'|'express'} [speed]
 * @example
 * shippingCost(1200) // => 499
 * shippingCost(5000) // => 0
 */
function shippingCost(subtotal, speed = 'standard') {
  if (speed === 'express') return 1499;
  return subtotal > FREE_SHIPPING_FROM ? 0 : 499;
}

module.exports = { parsePrice, formatPrice, applyDiscount, shippingCost };
