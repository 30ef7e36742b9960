--TEST--
A FileSystemWatcher reports, merges and filters changes, and delivers them after close()
--FILE--
<?php
use Async\FileSystemWatcher;

require_once __DIR__ . '/helpers.inc';

function changes($watcher, $action)
{
    $action();
    $watcher->close();
    $describe = fn($event) => $event->filename . ($event->renamed ? ' renamed' : '') . ($event->changed ? ' changed' : '');
    return array_map($describe, iterator_to_array($watcher, false));
}

chdir($folder = scratch_folder());
$write = fn(...$names) => fn() => array_map(fn($name) => file_put_contents($name, 'x', FILE_APPEND), $names);
show('merged', changes(new FileSystemWatcher($folder), $write('a', 'b', 'a')));
show('apart', changes(new FileSystemWatcher($folder, coalesce: false), $write('a', 'b', 'a')));
show('moved', changes(new FileSystemWatcher($folder), fn() => rename('b', 'c')));
show('one file', changes(new FileSystemWatcher('a'), $write('c', 'a')));
show('filtered', changes(new FileSystemWatcher($folder, extensions: ['.php', 'INI']), $write('a.PHP', 'b.txt', 'c.ini', 'php')));
mkdir('old');
show('flat', changes(new FileSystemWatcher($folder), $write('old/a')));
show('recursive', changes(new FileSystemWatcher($folder, recursive: true), fn() => [$write('old/a')(), mkdir('new'), touch('new/b')]));
show('debounced', changes(new FileSystemWatcher($folder, debounceMs: 60000), $write('a', 'c', 'a')));
?>
--EXPECT--
merged: ["a renamed changed","b renamed changed"]
apart: ["a changed","b changed","a changed"]
moved: ["b renamed","c renamed"]
one file: ["a changed"]
filtered: ["a.PHP renamed changed","c.ini renamed changed"]
flat: []
recursive: ["old/a changed","new renamed","new/b renamed"]
debounced: [" changed"]
