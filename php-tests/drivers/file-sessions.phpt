--TEST--
session_start() waits politely for its file's lock, and a cancelled start leaves the session's data alone
--EXTENSIONS--
session
--INI--
session.save_handler=files
session.use_cookies=0
session.use_strict_mode=0
session.cache_limiter=
session.gc_probability=0
session.serialize_handler=php
--FILE--
<?php
use function Async\{await, delay, spawn};

require __DIR__ . '/suite.inc';

// Sessions refuse to start once there has been output.
ob_start();
session_save_path(sys_get_temp_dir());
session_id($id = bin2hex(random_bytes(12)));
$path = session_save_path() . "/sess_$id";

/** Holds the lock as another request would. */
function lock($path, $content)
{
    flock($file = fopen($path, 'w'), LOCK_EX);
    fwrite($file, $content);
    return $file;
}

$lock = lock($path, '');
$request = spawn(fn() => [session_start(), $_SESSION]);
[, $used] = measure(fn() => delay(slowed(100)));
show('waits, idly', !$request->isCompleted(), $used < slowed(50));
fwrite($lock, 'count|i:1;');
fclose($lock);
show('reads what the holder wrote', await($request));
$_SESSION['count']++;
show('writes', session_write_close(), file_get_contents($path));

$lock = lock($path, 'count|i:3;');
cancel_while_waiting(session_start(...), 20);
show('cancelled', session_status() === PHP_SESSION_NONE, session_write_close(), file_get_contents($path));

$first = start(fn() => [session_start(), $_SESSION['count']++]);
$second = start(fn() => [@session_start(), $_SESSION['count']++]);
$closer = start(session_write_close(...));
delay(slowed(20));
fclose($lock);
show('calls take turns', await_each([$first, $second, $closer]), file_get_contents($path));
unlink($path);
?>
--EXPECT--
waits, idly: true true
reads what the holder wrote: [true,{"count":1}]
writes: true "count|i:2;"
cancelled: true false "count|i:3;"
calls take turns: [[true,3],[true,4],true] "count|i:5;"
