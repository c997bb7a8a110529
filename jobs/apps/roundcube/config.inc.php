<?php
// serve.sh sets JOB_DATA and copies this file there.
$data = getenv('JOB_DATA');
$config = [
    'db_dsnw' => "sqlite:///$data/roundcube.db",
    'imap_host' => "unix://$data/imap.sock",
    'imap_auth_type' => 'IMAP',
    'smtp_host' => "unix://$data/no-smtp.sock", // Nothing listens here, so no mail can leave.
    'temp_dir' => "$data/tmp",
    'log_dir' => "$data/tmp",
    'des_key' => 'made-up-key-for-tests-24',
    'product_name' => 'Larkfield Webmail',
    'language' => 'en_US',
    'skin' => 'elastic',
    'plugins' => [],
    'enable_spellcheck' => false,
];
