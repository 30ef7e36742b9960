--TEST--
A cancelled SFTP download ends without an answer from the server, and closes its connection
--EXTENSIONS--
curl
openssl
sodium
--SKIPIF--
<?php
if (!in_array('sftp', curl_version()['protocols'])) {
    echo 'skip libcurl has no SFTP';
}
?>
--FILE--
<?php
require_once __DIR__ . '/../support/child.inc';

// In a child, which is killed if libcurl keeps the thread while it waits for the file to be closed.
run_php('require ' . var_export(__DIR__ . '/sftp.inc', true) . ';' . <<<'PHP'
    foreach (['open', 'stat', 'read'] as $request) {
        $handle = curl_init(address_of($server = listen(), 'sftp') . '/file');
        curl_setopt_array($handle, [CURLOPT_USERPWD => 'user:password', CURLOPT_PROXY => '']);
        $download = spawn(curl_exec(...), $handle);
        serve_sftp_until($request, $socket = stream_socket_accept($server));
        show("waits at $request", $download->isSuspended());
        $download->cancel(new AsyncCancellation('enough'));
        attempt('download', fn() => await($download));
        @stream_get_contents($socket);
        show('closed', feof($socket));
    }
    PHP);
?>
--EXPECT--
waits at open: true
download: Async\AsyncCancellation(enough)
closed: true
waits at stat: true
download: Async\AsyncCancellation(enough)
closed: true
waits at read: true
download: Async\AsyncCancellation(enough)
closed: true
status 0
