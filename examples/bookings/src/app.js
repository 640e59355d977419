'use strict';
const express = require('express');
const { requireUser } = require('./auth');
const { bookingRoutes } = require('./bookings');
const { staffRoutes } = require('./staff');

/** Each application has bookings of its own. */
function createApp() {
  const app = express();
  const bookings = new Map();
  app.use(express.json());
  app.use('/bookings', requireUser, bookingRoutes(bookings));
  app.use('/staff', staffRoutes(bookings));
  return app;
}

module.exports = { createApp };
