--TEST--
A watched file is followed through saves by rename, and a signal that is no longer watched does nothing again
--FILE--
<?php
require __DIR__ . '/../support/report.inc';

$watcher = new Async\FileSystemWatcher($path = tempnam(sys_get_temp_dir(), 'async'));
$names = [];
$reader = Async\spawn(function () use ($watcher, &$names) {
    foreach ($watcher as $event) {
        $names[$event->filename] = true;
    }
});
$save = fn() => file_put_contents("$path.new", 'text') && rename("$path.new", $path);
foreach ([$save, $save, fn() => file_put_contents($path, 'in place')] as $change) {
    $names = [];
    $change();
    Async\delay(100);
    show('seen', array_keys($names) === [basename($path)]);
}
$watcher->close();
unlink($path);

Async\signal(Async\Signal::SIGWINCH)->ignore();
Async\await($reader);
$sender = proc_open('sleep 0.1; kill -WINCH ' . getmypid(), [], $pipes);
show('slept to the end', time_nanosleep(0, 400_000_000));
?>
--EXPECT--
seen: true
seen: true
seen: true
slept to the end: true
