'use strict';

const fs = require('fs');

/** Saves the count of each product as JSON. */
async function writeStock(file, stock) {
  await fs.promises.writeFile(file, JSON.stringify(stock, null, 2));
}

function writeStockSync(file, stock) {
  fs.writeFileSync(file, JSON.stringify(stock, null, 2));
}

/** Loads the count of each product. A shop with no file yet has no stock. */
async function readStock(file) {
  return fs.existsSync(file) ? JSON.parse(await fs.promises.readFile(file, 'utf8')) : {};
}

function readStockSync(file) {
  return fs.existsSync(file) ? JSON.parse(fs.readFileSync(file, 'utf8')) : {};
}

/**
 * Sets some of a product aside, and calls back with the stock that remains.
 * @param {Object<string, number>} stock
 * @param {string} product
 * @param {number} quantity
 * @param {function(?Error, Object=)} callback
 */
function reserve(stock, product, quantity, callback) {
  const available = stock[product] ?? 0;
  if (quantity > available) {
    process.nextTick(callback, new Error(`Only ${available} of ${product} left`));
  } else {
    process.nextTick(callback, null, { ...stock, [product]: available - quantity });
  }
}

module.exports = { readStock, readStockSync, writeStock, writeStockSync, reserve };
