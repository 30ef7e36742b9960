<?php

const FAULTS = ['reset', 'stalled', 'halfclosed'];

/**
 * Passes bytes both ways. Words in a reply steer it, so a test needs only to make a server say them:
 * "wait200ms" holds the reply back, "peer_drips" sends it byte by byte, "peer_halfway" sends only a part of it, and
 * "peer_reset" or another of FAULTS replaces it with that fault.
 * "peer_deaf" in a request makes it stop reading, and hang up later.
 */
function relay($client, $port, $firstDelay = 0)
{
    usleep($firstDelay * 1000);
    $context = stream_context_create(['socket' => ['tcp_nodelay' => true]]);
    $server = stream_socket_client("tcp://127.0.0.1:$port", context: $context);
    stream_set_read_buffer($client, 0);
    stream_set_read_buffer($server, 0);
    while (true) {
        [$ready, $none] = [[$client, $server], null];
        stream_select($ready, $none, $none, null);
        foreach ($ready as $source) {
            $bytes = (string) @fread($source, 65536);
            if ($source === $client && str_contains($bytes, 'peer_deaf')) {
                return sleep(3);
            }
            if ($source === $server && ($part = strstr($bytes, 'peer_halfway', true))) {
                @fwrite($client, $part);
                return misbehave($client, 'stalled');
            }
            if ($source === $server && preg_match('/wait(\d+)ms/', $bytes, $match)) {
                usleep($match[1] * 1000);
            }
            if ($source === $server && preg_match('/peer_(' . implode('|', FAULTS) . ')/', $bytes, $match)) {
                return misbehave($client, $match[1]);
            }
            for ($drips = $source === $server && str_contains($bytes, 'peer_drips'); $drips && strlen($bytes) > 1; usleep(200)) {
                @fwrite($client, $bytes[0]);
                $bytes = substr($bytes, 1);
            }
            if ($bytes === '' || !@fwrite($source === $server ? $client : $server, $bytes)) {
                return;
            }
        }
    }
}

function misbehave($client, $fault)
{
    // The client is waiting by then, so it always meets the fault at the same step.
    usleep(250_000);
    if ($fault === 'reset') {
        socket_set_option(socket_import_stream($client), SOL_SOCKET, SO_LINGER, ['l_onoff' => 1, 'l_linger' => 0]);
        return;
    }
    if ($fault === 'halfclosed') {
        stream_socket_shutdown($client, STREAM_SHUT_WR);
    }
    @stream_get_contents($client);
}
