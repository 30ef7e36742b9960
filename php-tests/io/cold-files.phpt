--TEST--
Cold reads and fsync() let others run, cached reads and writes do not switch, and the bytes are right
--SKIPIF--
<?php
$kind = exec('stat -f -c %T ' . escapeshellarg(sys_get_temp_dir()));
if (!in_array($kind, ['ext2/ext3', 'xfs', 'btrfs'])) echo "skip $kind may not tell cached bytes from others";
?>
--FILE--
<?php
use function Async\{await, spawn, suspend};

require __DIR__ . '/calls.inc';

/** Whether another coroutine got a turn during the action, and its outcome. */
function beside_another($action)
{
    $other = spawn(fn() => null);
    $outcome = $action();
    $verdict = $other->isCompleted() ? 'switched' : 'stayed';
    await($other);
    return [$verdict, $outcome];
}

/** Spawns the action, and returns once it waits for the disk. The kernel's read-ahead sometimes wins that race. */
function begin_cold($path, $action)
{
    for ($tries = 0; $tries < 20; $tries++) {
        $file = fopen($path, 'r');
        evict($path);
        $reader = spawn(outcome(...), fn() => $action($file));
        suspend();
        if (!$reader->isCompleted()) {
            return [$file, $reader];
        }
    }
    throw new Error('No read had to wait');
}

$bytes = random_bytes(4 << 20);
$file = fopen($path = new_path(), 'w');
show('write', ...beside_another(fn() => fwrite($file, $bytes)));
show('fsync', ...beside_another(fn() => fsync($file)));
show('fdatasync', ...beside_another(fn() => fdatasync($file)));
show('cached read', ...beside_another(fn() => file_get_contents($path) === $bytes));

$reads = [
    'stream_get_contents' => stream_get_contents(...),
    'fread' => fn($file) => fread($file, 5 << 20),
    'fgets' => function ($file) {
        for ($all = ''; !feof($file);) {
            $all .= fgets($file);
        }
        return $all;
    },
    'file_get_contents' => fn() => file_get_contents($path),
    'file' => fn() => implode(file($path)),
];
foreach ($reads as $name => $read) {
    show("cold $name", await(begin_cold($path, $read)[1]) === $bytes);
}

[$cold, $reader] = begin_cold($path, $reads['fread']);
$reader->cancel();
show('cancelled', await($reader)::class, stream_get_contents($cold) === $bytes);

[$cold, $reader] = begin_cold($path, $reads['fread']);
fclose($cold);
$next = fopen(__FILE__, 'r');
show('closed under the reader', str_starts_with($bytes, (string) await($reader)), fread($next, 5));

[$cold, $reader] = begin_cold($path, $reads['fread']);
show('second reader', outcome(fn() => fread($cold, 1))::class, await($reader) === $bytes);

$syncer = spawn(outcome(...), fn() => fsync($file));
suspend();
$syncer->cancel();
show('cancelled fsync', await($syncer)::class);
$syncer = spawn(fn() => fsync($file));
suspend();
show('closed under fsync', fclose($file), await($syncer));
?>
--EXPECT--
write: "stayed" 4194304
fsync: "switched" true
fdatasync: "switched" true
cached read: "stayed" true
cold stream_get_contents: true
cold fread: true
cold fgets: true
cold file_get_contents: true
cold file: true
cancelled: "Async\\AsyncCancellation" true
closed under the reader: true "<?php"
second reader: "Async\\InputOutputException" true
cancelled fsync: "Async\\AsyncCancellation"
closed under fsync: true true
