--TEST--
A loop over a FileSystemWatcher waits politely, and ends with close(), a cancellation or its scope
--FILE--
<?php
use Async\{FileSystemWatcher, Scope};
use function Async\{await, spawn, suspend, timeout};

require_once __DIR__ . '/helpers.inc';
require_once __DIR__ . '/../support/resources.inc';

$folder = scratch_folder();
$next = fn($watcher) => spawn(fn() => $watcher->getIterator()->current());
$watcher = new FileSystemWatcher($folder);
[$cancelled, $reader] = [$next($watcher), $next($watcher)];
suspend();
touch("$folder/a");
$cancelled->cancel();
$event = await($reader, timeout(5000));
show('event', $event->path === $folder, $event->filename);
$reader = $next($watcher);
suspend();
$watcher->close();
show('closed', await($reader), $watcher->isClosed());

foreach ([[20, 0], [60000, 20]] as [$debounce, $hold]) {
    $reader = $next(new FileSystemWatcher($folder, debounceMs: $debounce, maxHoldMs: $hold));
    $start = hrtime(true);
    touch("$folder/a");
    show('held back', await($reader, timeout(5000))->filename, hrtime(true) - $start >= 20e6);
}

$scope = new Scope();
$watcher = await($scope->spawn(fn() => new FileSystemWatcher($folder)));
$scope->cancel();
show('scope cancelled', $watcher->isClosed());

$descriptors = count_descriptors();
for ($i = 0; $i < 5; $i++) {
    new FileSystemWatcher($folder);
}
show('descriptors left by dropped watchers', count_descriptors() - $descriptors);
?>
--EXPECT--
event: true "a"
closed: null true
held back: null true
held back: null true
scope cancelled: true
descriptors left by dropped watchers: 0
