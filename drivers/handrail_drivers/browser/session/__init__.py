"""The browser process, one tab, and the calls into it that everything else is built on."""
