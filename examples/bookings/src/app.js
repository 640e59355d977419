'use strict';
const express = require('express');
const { requireUser } = require('./auth');
const { bookingRoutes } = require('./bookings');

/** Each application has bookings of its own. */
function createApp() {
  const app = express();
  app.use(express.json());
  app.use('/bookings', requireUser, bookingRoutes(new Map()));
  return app;
}

module.exports = { createApp };
