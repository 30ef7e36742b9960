<?php

/** The server's end of an SSH connection, with one set of algorithms. It lets anyone in, and checks nothing. */
final class SshPeer
{
    private const GREETING = 'SSH-2.0-mock';

    private $sent = 0;
    private $signingKey = null;
    private $ciphers = [];

    public function __construct(private $socket)
    {
        fwrite($socket, self::GREETING . "\r\n");
        $greeting = rtrim(fgets($socket));
        $both = ['aes128-ctr', 'aes128-ctr', 'hmac-sha2-256', 'hmac-sha2-256', 'none', 'none', '', ''];
        $offer = "\x14" . random_bytes(16) . strings('curve25519-sha256', 'ssh-ed25519', ...$both) . "\0\0\0\0\0";
        $this->send($offer);
        [$theirOffer, $theirPoint] = [$this->receive(), substr($this->receive(), 5)];

        // A secret that starts with a byte of 1 to 127 is its own encoding as a number.
        do {
            $secret = sodium_crypto_scalarmult($scalar = random_bytes(32), $theirPoint);
        } while (ord($secret[0]) < 1 || ord($secret[0]) > 127);
        [$point, $pair] = [sodium_crypto_scalarmult_base($scalar), sodium_crypto_sign_keypair()];
        $host = strings('ssh-ed25519', sodium_crypto_sign_publickey($pair));
        $exchange = strings($greeting, self::GREETING, $theirOffer, $offer, $host, $theirPoint, $point, $secret);
        $hash = hash('sha256', $exchange, true);
        $signature = sodium_crypto_sign_detached($hash, sodium_crypto_sign_secretkey($pair));
        $this->send("\x1f" . strings($host, $point, strings('ssh-ed25519', $signature)));
        $this->send("\x15");
        $this->receive();

        $key = fn($letter, $size) => substr(hash('sha256', strings($secret) . "$hash$letter$hash", true), 0, $size);
        $this->ciphers = ['in' => [$key('C', 16), $key('A', 16), 0], 'out' => [$key('D', 16), $key('B', 16), 0]];
        $this->signingKey = $key('F', 32);
    }

    public function send($message)
    {
        $padding = 32 - (5 + strlen($message)) % 16;
        $packet = strings(chr($padding) . $message . str_repeat("\0", $padding));
        $number = pack('N', $this->sent++);
        $signature = $this->signingKey ? hash_hmac('sha256', $number . $packet, $this->signingKey, true) : '';
        fwrite($this->socket, $this->crypt('out', $packet) . $signature);
    }

    public function receive()
    {
        $read = fn($length) => $this->crypt('in', stream_get_contents($this->socket, $length));
        $packet = $read(unpack('N', $read(4))[1]);
        $this->signingKey && stream_get_contents($this->socket, 32);
        return substr($packet, 1, -ord($packet[0]));
    }

    private function crypt($way, $bytes)
    {
        if (!$this->ciphers) {
            return $bytes;
        }
        [$key, $counter, $offset] = $this->ciphers[$way];
        $this->ciphers[$way][2] += strlen($bytes);
        $all = openssl_encrypt(str_repeat("\0", $offset) . $bytes, 'aes-128-ctr', $key, OPENSSL_RAW_DATA, $counter);
        return substr($all, $offset);
    }
}

function strings(...$strings)
{
    return implode(array_map(fn($string) => pack('N', strlen($string)) . $string, $strings));
}

/** Answers an SFTP download, and returns at the first request of that kind, which gets no answer. */
function serve_sftp_until($request, $socket)
{
    $peer = new SshPeer($socket);
    [$service, $login, $openChannel, $subsystem, $data] = [5, 50, 90, 98, 94];
    [$init, $realPath, $open, $stat, $read] = [1, 16, 3, 17, 5];
    while (true) {
        $message = $peer->receive();
        if (ord($message[0]) === $data && ord($message[13]) === compact('open', 'stat', 'read')[$request]) {
            return;
        }
        $id = substr($message, 14, 4);
        $peer->send(match (ord($message[0])) {
            $service => "\x06" . strings('ssh-userauth'),
            $login => "\x34",
            $openChannel => "\x5b" . ($channel = substr($message, 12, 4)) . pack('N3', 0, 1 << 20, 1 << 15),
            $subsystem => "\x63$channel",
            $data => "\x5e$channel" . strings(strings(match (ord($message[13])) {
                $init => pack('CN', 2, 3),
                $realPath => "\x68$id" . pack('N', 1) . strings('/', '/') . pack('N', 0),
                $open => "\x66$id" . strings('handle'),
                $stat => "\x69$id" . pack('NJ', 1, 100),
            })),
        });
    }
}
