'use strict';

/** The gateway in front of this service checks the session, and passes on the user's name. */
function requireUser(req, res, next) {
  req.user = req.get('x-user-name');
  if (!req.user) return res.status(401).json({ error: 'sign in first' });
  next();
}

module.exports = { requireUser };
