"""Makes objects in the emulator, outside Terraform, and prints [Terraform type, import ID] for each."""

import io
import json
import os
import zipfile

import boto3


def client(service):
    return boto3.client(service, endpoint_url=os.environ["AWS_ENDPOINT_URL"], region_name="us-east-1")


def named(kind, name):
    return [{"ResourceType": kind, "Tags": [{"Key": "Name", "Value": name}]}]


def policy(**statement):
    return json.dumps({"Version": "2012-10-17", "Statement": [{"Effect": "Allow", **statement}]})


ec2, iam, s3 = client("ec2"), client("iam"), client("s3")

vpc = ec2.create_vpc(CidrBlock="10.1.0.0/16", TagSpecifications=named("vpc", "core"))["Vpc"]["VpcId"]
ec2.modify_vpc_attribute(VpcId=vpc, EnableDnsSupport={"Value": False})
subnet = ec2.create_subnet(
    VpcId=vpc, CidrBlock="10.1.1.0/24", AvailabilityZone="us-east-1a", TagSpecifications=named("subnet", "core")
)["Subnet"]["SubnetId"]
gateway = ec2.create_internet_gateway()["InternetGateway"]["InternetGatewayId"]
ec2.attach_internet_gateway(InternetGatewayId=gateway, VpcId=vpc)
routes = ec2.create_route_table(VpcId=vpc)["RouteTable"]["RouteTableId"]
ec2.create_route(RouteTableId=routes, DestinationCidrBlock="0.0.0.0/0", GatewayId=gateway)
group = ec2.create_security_group(GroupName="web", Description="Made by hand", VpcId=vpc)["GroupId"]
ec2.authorize_security_group_ingress(GroupId=group, IpProtocol="tcp", FromPort=443, ToPort=443, CidrIp="10.0.0.0/8")
instance = ec2.run_instances(
    ImageId=ec2.describe_images(Owners=["amazon"])["Images"][0]["ImageId"],
    InstanceType="t3.micro",
    MinCount=1,
    MaxCount=1,
    SubnetId=subnet,
    SecurityGroupIds=[group],
    UserData="#!/bin/sh\necho hunter2-in-user-data\n",
    TagSpecifications=named("instance", "Legacy web"),
)["Instances"][0]["InstanceId"]
volume = ec2.create_volume(AvailabilityZone="us-east-1a", Size=20, VolumeType="gp2")["VolumeId"]
address = ec2.allocate_address(Domain="vpc")["AllocationId"]
template = ec2.create_launch_template(LaunchTemplateName="workers", LaunchTemplateData={"InstanceType": "t3.small"})
targets = client("elbv2").create_target_group(Name="web", Protocol="HTTP", Port=80, VpcId=vpc)["TargetGroups"][0]

s3.create_bucket(Bucket="acme-logs")
awkward = {"Cost Centre": 'caf\u00e9 "${1}" %{x} \\', "snake_case": ""}
s3.put_bucket_tagging(Bucket="acme-logs", Tagging={"TagSet": [{"Key": k, "Value": v} for k, v in awkward.items()]})
s3.put_bucket_versioning(Bucket="acme-logs", VersioningConfiguration={"Status": "Enabled"})

trust = policy(Principal={"Service": "lambda.amazonaws.com"}, Action="sts:AssumeRole")
role = iam.create_role(RoleName="deployer", AssumeRolePolicyDocument=trust, MaxSessionDuration=7200)["Role"]["Arn"]
home = policy(Action="s3:GetObject", Resource="arn:aws:s3:::acme-logs/${aws:username}/*")
home = iam.create_policy(PolicyName="home", PolicyDocument=home)["Policy"]["Arn"]
iam.create_user(UserName="ci")

client("dynamodb").create_table(
    TableName="orders",
    BillingMode="PAY_PER_REQUEST",
    AttributeDefinitions=[{"AttributeName": name, "AttributeType": "S"} for name in ("id", "customer")],
    KeySchema=[{"AttributeName": "id", "KeyType": "HASH"}],
    GlobalSecondaryIndexes=[
        {
            "IndexName": "by-customer",
            "KeySchema": [{"AttributeName": "customer", "KeyType": "HASH"}],
            "Projection": {"ProjectionType": "ALL"},
        }
    ],
)
topic = client("sns").create_topic(Name="alerts")["TopicArn"]
client("sqs").create_queue(QueueName="jobs", Attributes={"VisibilityTimeout": "0"})
key = client("kms").create_key(Description="Backups", KeyUsage="ENCRYPT_DECRYPT")["KeyMetadata"]["KeyId"]
client("logs").create_log_group(logGroupName="/app/web")
client("ssm").put_parameter(Name="/app/password", Value="hunter2-in-parameter", Type="SecureString")
secret = client("secretsmanager").create_secret(Name="api")["ARN"]
client("ecr").create_repository(repositoryName="app")
zone = client("route53").create_hosted_zone(Name="example.com", CallerReference="1")["HostedZone"]["Id"]
client("events").put_rule(Name="nightly", ScheduleExpression="rate(1 day)")

code = io.BytesIO()
with zipfile.ZipFile(code, "w") as archive:
    archive.writestr("index.py", "")
client("lambda").create_function(
    FunctionName="resize",
    Runtime="python3.12",
    Role=role,
    Handler="index.handler",
    Code={"ZipFile": code.getvalue()},
    Environment={"Variables": {"LOG_LEVEL": "info", "DB_PASSWORD": "hunter2-in-environment"}},
)

objects = {
    "aws_vpc": vpc,
    "aws_subnet": subnet,
    "aws_internet_gateway": gateway,
    "aws_route_table": routes,
    "aws_security_group": group,
    "aws_instance": instance,
    "aws_ebs_volume": volume,
    "aws_eip": address,
    "aws_launch_template": template["LaunchTemplate"]["LaunchTemplateId"],
    "aws_lb_target_group": targets["TargetGroupArn"],
    "aws_s3_bucket": "acme-logs",
    "aws_s3_bucket_versioning": "acme-logs",
    "aws_iam_role": "deployer",
    "aws_iam_policy": home,
    "aws_iam_user": "ci",
    "aws_dynamodb_table": "orders",
    "aws_sns_topic": topic,
    "aws_sqs_queue": "https://sqs.us-east-1.amazonaws.com/123456789012/jobs",
    "aws_kms_key": key,
    "aws_cloudwatch_log_group": "/app/web",
    "aws_ssm_parameter": "/app/password",
    "aws_secretsmanager_secret": secret,
    "aws_ecr_repository": "app",
    "aws_route53_zone": zone.split("/")[-1],
    "aws_cloudwatch_event_rule": "nightly",
    "aws_lambda_function": "resize",
}
print(json.dumps(list(objects.items())))
