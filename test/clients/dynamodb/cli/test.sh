#!/usr/bin/env bash
# The AWS CLI. It is slow to start, so the steps share one table and each builds on the last.
set -euo pipefail

aws() {
	command aws --endpoint-url "${DYNAMODB_ENDPOINT:?}" --output text "$@"
}

fail() {
	echo "FAIL $*" >&2
	exit 1
}

# prints WHAT WANTED COMMAND...: the command must succeed and print those words.
prints() {
	local got
	got=$("${@:3}" | paste -s | tr '\t' ' ')
	[[ $got == "$2" ]] || fail "$1: wanted '$2', got '$got'"
	echo "ok   $1"
}

# refuses WHAT ERROR COMMAND...: the command must fail with that type of error.
refuses() {
	local got
	if got=$("${@:3}" 2>&1); then fail "$1: succeeded"; fi
	[[ $got == *"($2)"* ]] || fail "$1: wanted $2, got '$got'"
	echo "ok   $1"
}

# eventually WHAT WANTED COMMAND...: prints, for a read that may lag.
eventually() {
	local deadline=$((SECONDS + 60))
	while ((SECONDS < deadline)); do
		if (prints "$@" 2>/dev/null); then return; fi
	done
	prints "$@"
}

put_requests() {
	awk -F, 'NR > 1 {
		printf "%s{\"PutRequest\": {\"Item\": {", (NR > 2 ? "," : "")
		printf "\"planet\": {\"S\": \"%s\"}, \"moon\": {\"S\": \"%s\"}, \"radius_km\": {\"N\": \"%s\"}", $1, $2, $3
		if ($5 != "") printf ", \"discovered\": {\"N\": \"%s\"}", $5
		print "}}}"
	}' "${MOONS_CSV:?}"
}

table=cli-moons
titan='{"planet": {"S": "Saturn"}, "moon": {"S": "Titan"}}'
rhea='{"planet": {"S": "Saturn"}, "moon": {"S": "Rhea"}}'

stream=$(aws dynamodb create-table --table-name $table --billing-mode PAY_PER_REQUEST \
	--attribute-definitions AttributeName={planet,moon},AttributeType=S AttributeName=discovered,AttributeType=N \
	--key-schema AttributeName=planet,KeyType=HASH AttributeName=moon,KeyType=RANGE \
	--global-secondary-indexes 'IndexName=by-year,Projection={ProjectionType=KEYS_ONLY},KeySchema=[
		{AttributeName=discovered,KeyType=HASH},{AttributeName=moon,KeyType=RANGE}]' \
	--stream-specification StreamEnabled=true,StreamViewType=KEYS_ONLY \
	--query TableDescription.LatestStreamArn)
prints "waits for the table" "" aws dynamodb wait table-exists --table-name $table

prints "loads a batch" 0 aws dynamodb batch-write-item \
	--request-items "{\"$table\": [$(put_requests)]}" --query 'length(UnprocessedItems)'

prints "scans in pages" "10 10 2" aws dynamodb scan --table-name $table --consistent-read --page-size 10 --query Count

prints "queries in pages" "Titan Tethys Rhea Mimas Iapetus Enceladus Dione" aws dynamodb query --table-name $table \
	--key-condition-expression 'planet = :p' --expression-attribute-values '{":p": {"S": "Saturn"}}' \
	--consistent-read --no-scan-index-forward --page-size 3 --query 'Items[].moon.S'

eventually "queries an index" "Callisto Europa Ganymede Io" aws dynamodb query --table-name $table --index-name by-year \
	--key-condition-expression 'discovered = :y' --expression-attribute-values '{":y": {"N": "1610"}}' \
	--query 'Items[].moon.S'

land=(aws dynamodb update-item --table-name "$table" --key "$titan" --update-expression 'SET lander = :l'
	--condition-expression 'attribute_not_exists(lander)' --expression-attribute-values '{":l": {"S": "Huygens"}}'
	--return-values UPDATED_NEW --query Attributes.lander.S)
prints "updates on a condition" Huygens "${land[@]}"
refuses "fails the condition" ConditionalCheckFailedException "${land[@]}"

transact=(aws dynamodb transact-write-items --transact-items "[
	{\"ConditionCheck\": {\"TableName\": \"$table\", \"Key\": $titan, \"ConditionExpression\": \"attribute_exists(lander)\"}},
	{\"Delete\": {\"TableName\": \"$table\", \"Key\": $rhea, \"ConditionExpression\": \"attribute_exists(moon)\"}}]")
prints "commits a transaction" "" "${transact[@]}"
refuses "cancels a transaction" TransactionCanceledException "${transact[@]}"

prints "selects with PartiQL" "Iapetus Titan" aws dynamodb execute-statement --consistent-read \
	--statement "SELECT moon FROM \"$table\" WHERE planet = ? AND radius_km > 700" --parameters '[{"S": "Saturn"}]' \
	--query 'Items[].moon.S'

changes() {
	local shards shard iterator
	shards=$(aws dynamodbstreams describe-stream --stream-arn "$stream" --query 'StreamDescription.Shards[].ShardId')
	for shard in $shards; do
		iterator=$(aws dynamodbstreams get-shard-iterator --stream-arn "$stream" --shard-id "$shard" \
			--shard-iterator-type TRIM_HORIZON --query ShardIterator)
		aws dynamodbstreams get-records --shard-iterator "$iterator" \
			--query "Records[?eventName != 'INSERT'].[eventName, dynamodb.Keys.moon.S]"
	done
}
eventually "reads the stream" "MODIFY Titan REMOVE Rhea" changes

prints "deletes the table" $table aws dynamodb delete-table --table-name $table --query TableDescription.TableName
prints "waits until it is gone" "" aws dynamodb wait table-not-exists --table-name $table
refuses "misses the table" ResourceNotFoundException aws dynamodb get-item --table-name $table --key "$titan"
