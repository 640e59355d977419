'use strict';
const { createHash, randomUUID } = require('node:crypto');
const { Router } = require('express');

const PASSWORD_DIGEST = '41011aa436a3c72f29901433c5982b4bbb68a3b55c509fba5f2e6c3b6bb44795';

function staffRoutes(bookings) {
  const tokens = new Set();

  function signIn(req, res) {
    const digest = createHash('sha256').update(String(req.body?.password)).digest('hex');
    if (digest !== PASSWORD_DIGEST) return res.status(401).json({ error: 'wrong password' });
    const token = randomUUID();
    tokens.add(`Bearer ${token}`);
    res.json({ token });
  }

  function countBookings(req, res) {
    if (!tokens.has(req.get('authorization'))) return res.status(401).json({ error: 'staff only' });
    const { room } = req.query;
    if (!room) return res.json({ count: bookings.size });
    res.json({ room, count: [...bookings.values()].filter((booking) => booking.room === room).length });
  }

  return Router().post('/login', signIn).get('/count', countBookings);
}

module.exports = { staffRoutes };
