'use strict';
const { Router } = require('express');

const ROOMS = ['attic', 'library'];

function bookingRoutes(bookings) {
  let lastId = 0;

  function createBooking(req, res) {
    const { room, hour } = req.body ?? {};
    if (!ROOMS.includes(room)) return res.status(400).json({ error: 'unknown room' });
    if (!Number.isInteger(hour) || hour < 8 || hour > 17) {
      return res.status(400).json({ error: 'hour must be from 8 to 17' });
    }
    if ([...bookings.values()].some((other) => other.room === room && other.hour === hour)) {
      return res.status(409).json({ error: 'already booked' });
    }
    const booking = { id: ++lastId, room, hour, user: req.user };
    bookings.set(booking.id, booking);
    res.status(201).json(booking);
  }

  function showBooking(req, res) {
    const booking = bookings.get(Number(req.params.id));
    if (!booking) return res.status(404).json({ error: 'no such booking' });
    res.json(booking);
  }

  function cancelBooking(req, res) {
    const booking = bookings.get(Number(req.params.id));
    if (!booking) return res.status(404).json({ error: 'no such booking' });
    if (booking.user !== req.user) return res.status(403).json({ error: 'not your booking' });
    bookings.delete(booking.id);
    res.status(204).end();
  }

  return Router().post('/', createBooking).get('/:id', showBooking).delete('/:id', cancelBooking);
}

module.exports = { bookingRoutes };
