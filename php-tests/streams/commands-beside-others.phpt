--TEST--
The pipe of a command is its own: beside an earlier command, and beside a curl transfer
--EXTENSIONS--
curl
--FILE--
<?php
use function Async\{await, spawn, suspend};

require_once __DIR__ . '/../support/report.inc';

$earlier = popen('cat', 'w');
suspend();
$later = popen('cat', 'w');
show('opened before the first coroutine', pclose($earlier), pclose($later));

$server = stream_socket_server('tcp://127.0.0.1:0');
$curl = curl_init('http://' . stream_socket_get_name($server, false));
curl_setopt_array($curl, [CURLOPT_PROXY => '', CURLOPT_FILE => $output = popen('cat >/dev/null', 'w')]);
$transfer = spawn(fn() => curl_exec($curl));
$client = stream_socket_accept($server);
fread($client, 999);

$file = tempnam(sys_get_temp_dir(), 'pipe');
fwrite($pipe = popen("sort >$file", 'w'), "b\na\n");
show('an unrelated command', pclose($pipe), file_get_contents($file));

pclose($output);
$pipe = popen("cat >$file", 'w');
fwrite($client, "HTTP/1.0 200 OK\r\nContent-Length: 20000\r\n\r\n" . str_repeat('x', 20000));
await($transfer);
pclose($pipe);
show('after the output is closed', file_get_contents($file));
unlink($file);
?>
--EXPECT--
opened before the first coroutine: 0 0
an unrelated command: 0 "a\nb\n"
after the output is closed: ""
