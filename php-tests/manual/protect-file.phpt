--TEST--
Manual: protecting a file write
--FILE--
<?php
use function Async\protect;

$path = tempnam(sys_get_temp_dir(), 'async');
$data = ['saved' => true];

protect(function () use ($path, $data) {
    $fp = fopen($path, 'w');
    fwrite($fp, json_encode($data));
    fclose($fp);
});

readfile($path);
unlink($path);
?>
--EXPECT--
{"saved":true}
