--TEST--
Code given with -r or on standard input drains and exits like a file
--FILE--
<?php
require_once __DIR__ . '/../support/report.inc';

foreach (['' => 1, 'exit(0);' => 60000, 'throw new Error("boom");' => 60000] as $end => $ms) {
    $code = "Async\\spawn(function () { try { Async\\delay($ms); } finally { echo 'ended'; } }); Async\\suspend(); $end";
    $php = 'timeout 20 ' . escapeshellarg(PHP_BINARY) . ' -d display_errors=0 -d log_errors=0';
    show('-r', exec("$php -r " . escapeshellarg($code), result_code: $status), $status);
    show('stdin', exec('printf %s ' . escapeshellarg("<?php $code") . " | $php", result_code: $status), $status);
}
$code = 'register_shutdown_function(fn() => print "shut down"); Async\spawn(fn() => eval("function f() {} function f() {}"));';
show('-r, fatal', exec("$php -r " . escapeshellarg($code), result_code: $status), $status);
?>
--EXPECT--
-r: "ended" 0
stdin: "ended" 0
-r: "ended" 0
stdin: "ended" 0
-r: "ended" 255
stdin: "ended" 255
-r, fatal: "shut down" 255
