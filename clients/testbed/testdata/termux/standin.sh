# What every stand-in does first. It appends its arguments to $PHONE/COMMAND.calls,
# then acts out the fault named in $PHONE/COMMAND.fault. Like the real commands,
# it mostly exits 0 when it fails.
command=${0##*/}
printf '%s\n' "$*" >>"$PHONE/$command.calls"
case $(cat "$PHONE/$command.fault" 2>/dev/null) in
hang)
	sleep 600 &
	echo $! >"$PHONE/$command.helper"
	wait
	;;
slow) sleep 0.4 ;;
permission)
	echo "{\"error\": \"Please grant the following permission to use this command: android.permission.${PERMISSION:-UNKNOWN}\"}"
	exit 0
	;;
api_error) echo '{"API_ERROR": "The service is not available"}' && exit 0 ;;
text) echo 'ERROR: it did not work' && exit 0 ;;
cut) printf '[{"name": "Sa' && exit 0 ;;
silent) exit 0 ;;
usage)
	echo "$command: illegal option"
	case $command in termux-volume | termux-brightness) exit 0 ;; termux-sms-list) exit 64 ;; *) exit 1 ;; esac
	;;
esac
