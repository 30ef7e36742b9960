--TEST--
When no thread can start, a look-up throws a catchable error, and works again afterwards
--EXTENSIONS--
posix
--SKIPIF--
<?php if (getenv('USE_ZEND_ALLOC') === '0') die('skip valgrind needs threads of its own'); ?>
--FILE--
<?php
use function Async\{await_all, delay, spawn};

function run_jobs($file)
{
    [$results, $errors] = await_all([
        'look-up' => spawn(gethostbyname(...), 'localhost'),
        'fsync' => spawn(fsync(...), $file),
        'timer' => spawn(delay(...), 1),
    ]);
    echo json_encode($results), "\n";
    foreach ($errors as $name => $error) {
        echo "$name: ", $error::class, ': ', $error->getMessage(), "\n";
    }
}

$file = fopen($path = tempnam(sys_get_temp_dir(), 'async'), 'w');
unlink($path);
// The limit does not bind root.
if (posix_getuid() === 0) {
    posix_setuid(65534);
}
$hard = posix_getrlimit()['hard maxproc'];
$hard = $hard === 'unlimited' ? POSIX_RLIMIT_INFINITY : $hard;
posix_setrlimit(POSIX_RLIMIT_NPROC, 0, $hard);
run_jobs($file);
posix_setrlimit(POSIX_RLIMIT_NPROC, $hard, $hard);
run_jobs($file);
?>
--EXPECTF--
{"timer":null}
look-up: Async\DnsException: %sthread%S
fsync: Async\InputOutputException: %sthread%S
{"look-up":"127.0.0.1","fsync":true,"timer":null}
