<?php
$CONF['database_type'] = 'sqlite';
$CONF['database_name'] = dirname(__DIR__) . '/mail.db';
$CONF['encrypt'] = 'php_crypt:BLOWFISH';
$CONF['quota'] = 'YES';
$CONF['show_footer_text'] = 'NO';

// German, whichever language the browser asks for.
$CONF['default_language'] = 'de';
unset($_SERVER['HTTP_ACCEPT_LANGUAGE']);

// Nothing that needs a network: no DNS check of addresses, and no mail.
$CONF['emailcheck_resolve_domain'] = 'NO';
$CONF['sendmail'] = 'NO';
$CONF['fetchmail'] = 'NO';
