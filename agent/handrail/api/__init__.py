"""The Responses wire: types, client, streams, retries and prices."""
