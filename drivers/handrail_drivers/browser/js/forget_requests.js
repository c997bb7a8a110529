// Loaded into Playwright's Node process. Playwright keeps the latest 10,000 requests on both sides of its pipe, which
// is some hundreds of megabytes in a long run, and has no setting for it. This lets go of finished ones sooner, in the
// way that Playwright itself does. Under a version that is built otherwise, it does nothing.
const KEPT = 300;

try {
  const lib = require('path').join(process.argv[1], '..', 'lib');
  require(`${lib}/bootstrap`);
  const { prototype } = require(`${lib}/coreBundle`).server.DispatcherConnection;
  const { sendEvent } = prototype;
  const finished = [];
  prototype.sendEvent = function (source, event, params) {
    sendEvent.call(this, source, event, params);
    if (event !== 'requestFinished' && event !== 'requestFailed') return;
    finished.push(params.request);
    const oldest = finished.length > KEPT ? finished.shift() : null;
    if (oldest?._disposed === false) oldest._dispose?.('gc');
  };
} catch {}
