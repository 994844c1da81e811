x-muster: {provides: {pages: {service: app, port: 80}}}
services:
  app:
    image: busybox:test
    command: [sh, -c, 'busybox head -c 1000000 /dev/zero >large; exec busybox httpd -f -p $${HOST:-0.0.0.0}:$${PORT:-80}']
    stop_grace_period: 0s
    deploy: {update_config: {monitor: 0s}}
