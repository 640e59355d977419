'use strict';

const { Cart } = require('./src/cart');
const { parsePrice, formatPrice, applyDiscount, shippingCost } = require('./src/prices');
const { normalizePort } = require('./src/server');
const { readStock, readStockSync, writeStock, writeStockSync, reserve } = require('./src/stock');

module.exports = {
  Cart,
  parsePrice,
  formatPrice,
  applyDiscount,
  shippingCost,
  normalizePort,
  readStock,
  readStockSync,
  writeStock,
  writeStockSync,
  reserve,
};
