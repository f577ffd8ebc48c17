"""What all pages share: `page` puts one together, in the one theme and in both languages, and `server` serves it."""
